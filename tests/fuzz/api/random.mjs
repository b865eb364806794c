// Seeded choices, and from them styles and pages with extreme values that mostly parse.

export function seeded(seed) {
  let state = seed * 2654435761;
  function roll(sides) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * sides);
  }
  return { roll, pick: (list) => list[roll(list.length)] };
}

// Choices are split by bars; L, N and C stand for a length, a number and a colour.
const PLACEHOLDERS = {
  L: '0|1px|7px|40px|3em|50%|200%|-9px|0.001px|1e5px|1e9px|-1e9px|1e38px|calc(infinity * 1px)|calc(NaN * 1px)|calc(50% - 9px)|9cqw',
  N: '0|1|2|3|-1|0.5|999|99999|2147483647|-2147483648|1e38|1e-38|calc(NaN)',
  C: 'red|transparent|#0008|currentcolor|oklch(N N N)|color-mix(in srgb, red, blue)',
};

const SIZES = 'L|L|auto|min-content|max-content|fit-content|stretch';
const ALIGNMENTS = 'center|end|baseline|last baseline|stretch|space-between|safe center';
const DISPLAYS = 'block|inline|inline-block|flex|inline-flex|grid|inline-grid|contents|none|flow-root|list-item|ruby|-webkit-box';
const PROPERTIES = {
  'display display display display': DISPLAYS,
  'display display': 'table|inline-table|table-row|table-cell|table-caption|table-column|table-row-group|table-column-group',
  'position position': 'absolute|fixed|relative|sticky',
  'float clear text-align': 'left|right|justify|none',
  'width height min-width min-height max-width max-height flex-basis': SIZES,
  'inset margin padding gap border-radius border-spacing translate transform-origin background-size background-position': 'L|L L|auto',
  'font-size line-height text-indent letter-spacing word-spacing vertical-align column-width outline-offset perspective': 'L',
  'stroke-width stroke-dasharray stroke-dashoffset tab-size text-underline-offset r rx': 'L',
  'order z-index flex-grow flex-shrink column-count aspect-ratio opacity scale zoom orphans -webkit-line-clamp': 'N',
  'align-items align-self align-content justify-content justify-self': ALIGNMENTS,
  'grid-template-columns grid-template-rows grid-auto-rows': 'L Nfr|repeat(N, L)|repeat(auto-fill, L)|repeat(auto-fit, minmax(L, 1fr))|subgrid|fit-content(L)',
  'grid-row grid-column': 'N|span N|N / N|a / span N',
  'flex-flow grid-auto-flow': 'column|wrap|column-reverse wrap-reverse|column dense',
  'border outline column-rule': 'L solid C|L dashed|L dotted|L double|L groove',
  'overflow white-space text-wrap word-break text-overflow': 'hidden|scroll|clip|pre|nowrap|pre-wrap|balance|break-all|ellipsis',
  'direction writing-mode unicode-bidi': 'rtl|vertical-rl|bidi-override|plaintext',
  'border-collapse visibility table-layout column-span box-sizing': 'collapse|fixed|all|border-box',
  'contain container-type content-visibility': 'size|strict|inline-size|hidden',
  'content list-style counter-increment counter-reset': '"a א b"|counters(a, ".", upper-roman)|open-quote|inside lower-alpha|a N|list-item N',
  'transform': 'rotate(Ndeg)|scale(N)|matrix(N, N, N, N, N, N)|rotateY(Ndeg)|translate(L)',
  'background mask-image border-image': 'C|linear-gradient(Ndeg, C L, C L)|repeating-linear-gradient(C L, C L)|radial-gradient(L L at L L, C, C)|conic-gradient(C, C)',
  'box-shadow text-shadow': 'L L L C|inset L L L L',
  'filter backdrop-filter clip-path': 'blur(L)|drop-shadow(L L L)|contrast(N)|circle(L)|inset(L round L)|polygon(L L, L L, L L)',
  'text-decoration stroke': 'underline wavy L|line-through dotted|C',
};
const declarations = Object.entries(PROPERTIES).flatMap(([names, values]) => names.split(' ').map((name) => [name, values]));

/** `pick` chooses one of a list. */
export function randomStyle(pick) {
  const fill = (choices) => pick(choices.split('|')).replace(/\b(?:L\b|C\b|N(?!aN))/g, (name) => fill(PLACEHOLDERS[name]));
  return Array.from({ length: pick([2, 4, 8]) }, () => pick(declarations))
    .map(([name, values]) => `${name}: ${fill(values)};`)
    .join('');
}

/** Small trees, piled up in the top left corner so that most of them are painted. */
export function randomPage(seed) {
  const { roll, pick } = seeded(seed);
  const open = (tag) => `<${tag} style='${randomStyle(pick)}'>`;
  const some = (count, make) => Array.from({ length: count }, make).join('');
  const children = (depth) => some(1 + roll(3), () => (depth && roll(4) ? element(depth - 1) : pick(['word word ', 'אב גד ', 'x'])));
  function element(depth) {
    const tag = pick(['div', 'div', 'div', 'span', 'span', 'li', 'button', 'fieldset', 'table', 'svg', 'img', 'input', 'br']);
    if (tag === 'table') return `${open(tag)}${open('tr')}${open(`td colspan=${roll(3)}`)}${children(depth)}<td>x</table>`;
    if (tag === 'svg') return `${open('svg width=30 height=30')}${open(pick(['rect width=20 height=20 stroke=red', 'text y=20']))}x</svg>`;
    return ['img', 'input', 'br'].includes(tag) ? open(tag) : `${open(tag)}${children(depth)}</${tag}>`;
  }
  return `<!doctype html><meta charset=utf-8>${some(25, () => `<div style="position: absolute; width: 150px">${element(3)}</div>\n`)}`;
}
