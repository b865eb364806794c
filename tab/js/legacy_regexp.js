// RegExp.$1 and its kin, which QuickJS lacks: https://github.com/tc39/proposal-regexp-legacy-features
// Noting each match turns the engine's fast paths off, so this loads only for a script that names them.
const { exec } = RegExp.prototype;
let groups = [''];
let input = '';
let start = 0;

/** @this {RegExp} @param {string} text */
RegExp.prototype.exec = function (text) {
  const match = exec.call(this, text);
  if (match) [groups, input, start] = [[...match], match.input, match.index];
  return match;
};

/** @type {[string[], () => string | undefined][]} */
const PARTS = [
  [['input', '$_'], () => input],
  [['lastMatch', '$&'], () => groups[0]],
  [['lastParen', '$+'], () => groups.slice(1).at(-1)],
  [['leftContext', '$`'], () => input.slice(0, start)],
  [['rightContext', "$'"], () => input.slice(start + groups[0].length)],
];
for (let number = 1; number <= 9; number++) PARTS.push([[`$${number}`], () => groups[number]]);
for (const [names, read] of PARTS) {
  for (const name of names) Object.defineProperty(RegExp, name, { configurable: true, get: () => read() ?? '', set() {} });
}
