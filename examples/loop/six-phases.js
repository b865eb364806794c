// Node: one turn of the loop, with work in each phase that a script can reach.
const net = require('net');

const accepted = [];
const server = net.createServer((socket) => accepted.push(socket) === 2 && prepare());
const clients = [];
server.listen(0, '127.0.0.1', () => {
  for (let i = 0; i < 2; i++) clients.push(net.connect(server.address().port, '127.0.0.1'));
});

function prepare() {
  server.close();
  setTimeout(turn, 5);
}

function turn() {
  console.log('1. timers');
  clients[0].end(() => console.log('2. pending callbacks'));
  // 3. Idle and prepare are for the loop's own use.
  accepted[1].once('data', () => {
    console.log('4. poll');
    accepted[1].destroy().on('close', () => console.log('6. close callbacks'));
  });
  clients[1].write('ping');
  setImmediate(() => console.log('5. check'));
}
