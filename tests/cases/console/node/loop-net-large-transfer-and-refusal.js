// Megabytes get through a pipe with back pressure and split characters, and a closed port is an error event.
const net = require('net');
const server = net.createServer((socket) => socket.pipe(socket));
server.listen(0, '127.0.0.1', () => {
  const { port } = server.address();
  const sent = '€'.repeat(3e6);
  let received = '';
  const client = net.connect(port, '127.0.0.1').setEncoding('utf8');
  console.log(`room for more: ${client.write(sent)}`);
  client.on('drain', () => client.end());
  client.on('data', (text) => { received += text; });
  client.on('close', () => {
    console.log(`came back whole: ${received === sent}`);
    server.close(() => net.connect(port, '127.0.0.1')
      .on('error', (error) => console.log(error.code, error.syscall))
      .on('close', (hadError) => console.log(`closed, had an error: ${hadError}`)));
  });
});
