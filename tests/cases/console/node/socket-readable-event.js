const net = require('net');

const server = net.createServer((socket) => {
  socket.on('readable', () => {
    for (let chunk; (chunk = socket.read(4)) !== null;) console.log('read', String(chunk));
  });
  socket.on('end', () => console.log('end'));
}).listen(0, '127.0.0.1', () => {
  net.connect(server.address().port, '127.0.0.1').end('sweet basil').resume().on('close', () => server.close());
});
