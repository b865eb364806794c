setTimeout(() => console.log('before'));
AbortSignal.timeout(0).onabort = () => console.log('abort');
setTimeout(() => console.log('after'));
