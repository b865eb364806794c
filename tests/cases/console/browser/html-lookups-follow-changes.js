// Labels, the title and elements that await a definition are each found through an index, which must keep up.
document.body.innerHTML = '<label for=a id=one></label><label id=two><input id=a name=a></label><label id=three><input></label>';
const [first, second] = document.querySelectorAll('input');
const show = () => console.log([first, second].map((input) => [...input.labels].map(({ id }) => id).join()).join(' | '));
show();
second.id = 'b';
document.getElementById('one').htmlFor = 'b';
show();
document.getElementById('two').prepend(second);
show();

console.log(JSON.stringify(document.title));
document.body.append(Object.assign(document.createElement('title'), { text: 'Seeds' }));
console.log(document.title);

customElements.define('seed-tray', class extends HTMLElement {});
document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'open' }).innerHTML = '<seed-pot></seed-pot>';
customElements.define('seed-pot', class extends HTMLElement {
  connectedCallback() {
    console.log('upgraded');
  }
});
