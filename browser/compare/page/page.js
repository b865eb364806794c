/* global byId, make, tinted */
export {};

/** @typedef {{ experiment: string, title: string, unit: string, moreIsBetter: boolean, values: Record<string, number> }} Chart */
/** @type {{ report: { tabs: number, conclusions: string[] }, charts: Chart[] }} */
const { report, charts } = JSON.parse(byId('data').textContent ?? '');

/** @param {Chart} chart */
function draw({ title, unit, moreIsBetter, values }) {
  const largest = Math.max(...Object.values(values)) || 1;
  const rows = Object.entries(values).map(([name, value], i) => {
    const bar = tinted(make('div', { className: 'bar' }), i === 0 ? 'task' : 'render');
    bar.style.width = `${value / largest * 100}%`;
    return make('div', { className: 'row' }, make('span', {}, name), bar, make('span', {}, `${value.toLocaleString('en')} ${unit}`));
  });
  return make('figure', {}, make('figcaption', {}, title, make('small', {}, moreIsBetter ? 'more is better' : 'less is better')), ...rows);
}

byId('subtitle').textContent = `Measured with ${report.tabs} tabs.`;
[...new Set(charts.map(({ experiment }) => experiment))].forEach((name, i) => document.body.append(
  make('h2', {}, name),
  make('p', {}, report.conclusions[i]),
  make('div', { className: 'charts' }, ...charts.filter(({ experiment }) => experiment === name).map(draw)),
));
