// path, Buffer, util and assert on the inputs where implementations tend to differ.
const path = require('path');
const util = require('util');
const assert = require('assert');
for (const name of ['', '.', '/', 'a/../../b/', '/../a//b.c.d', '.rc', 'a/..', 'a.']) {
  console.log(JSON.stringify([path.normalize(name), path.dirname(name), path.basename(name), path.extname(name), path.join('x', name)]));
}
console.log(path.relative('/a/b/c', '/a/d'), path.resolve('/a', 'b', '/c', '../d'), path.format(path.parse('/a/b.txt')));
for (const encoding of ['utf8', 'hex', 'base64', 'base64url', 'latin1', 'utf16le']) {
  const text = Buffer.from('ü?>€').toString(encoding);
  console.log(encoding, Buffer.from(text, encoding));
}
const bytes = Buffer.concat([Buffer.alloc(4), Buffer.alloc(3, 'ab')]);
bytes.writeUInt16BE(513, 1);
console.log(bytes, bytes.readInt32LE(0), bytes.indexOf('ba'), JSON.stringify(bytes.slice(5)), Buffer.from([0xff, 97]).toString());
console.log(util.format('%s=%d %j', 'a', 1, { b: [2] }), util.inspect(new Map([[1, { a: 'b' }]])));
const holds = (check, ...args) => { try { assert[check](...args); return true; } catch (error) { return error.code; } };
console.log(holds('deepStrictEqual', new Set([[1], 2]), new Set([2, [1]])), holds('deepStrictEqual', [1], ['1']), holds('deepEqual', [1], ['1']));
console.log(holds('throws', () => null.x, TypeError), holds('throws', () => {}), holds('strictEqual', 0, -0), holds('match', 'abc', /b/));
util.promisify(setTimeout)(1, 'promisified').then(console.log);
