// Styles that script builds by the same steps are stored once, and must still change apart.
const rows = Array.from({ length: 4 }, () => document.body.appendChild(document.createElement('div')));
const observer = new MutationObserver(() => {});
observer.observe(document.body, { attributes: true, subtree: true });
for (const { style } of rows) {
  style.height = '20px';
  style.height = '20px';
  style.width = 'nonsense';
  style.setProperty('--gap', '3px');
  style.paddingTop = 'var(--gap)';
}
console.log(observer.takeRecords().length);
rows[0].style.height = '30px';
rows[1].style.removeProperty('height');
rows[2].style.setProperty('--gap', '5px', 'important');
for (const row of rows) console.log(row.getAttribute('style'), row.offsetHeight);
