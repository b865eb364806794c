// Old scripts read the last match from the RegExp constructor.
console.log(/(y+)-(x)?/.test('on yyyy-MM') && `${RegExp.$1}|${RegExp.$2}|${RegExp.$3}|${RegExp.leftContext}|${RegExp["$'"]}`);
'no match'.match(/\d/);
console.log(RegExp.lastMatch);
console.log('a1b22'.replace(/(\d+)/g, '<$1>'), RegExp.$1, RegExp.input, typeof SharedArrayBuffer);
console.log(/^\d\d\/\d\d\/\d{4} \d\d:\d\d:\d\d$/.test(document.lastModified));
