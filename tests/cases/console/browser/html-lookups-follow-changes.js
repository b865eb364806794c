// Labels, the title, undefined elements, slots and a form's outside controls are each found through an index, which must keep up.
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

const host = document.createElement('div');
const shadow = host.attachShadow({ mode: 'open' });
shadow.innerHTML = Array.from({ length: 40 }, (_, i) => `<slot id=s${i} name=n${i % 20}></slot>`).join('');
host.innerHTML = '<i slot=n3></i>';
const showSlot = () => console.log(host.firstChild.assignedSlot.id);
showSlot();
shadow.getElementById('s3').remove();
showSlot();
shadow.getElementById('s1').name = 'n3';
showSlot();

document.body.innerHTML = '<input form=late required><form id=late></form><form id=other></form>';
const showForms = () => console.log([...document.forms].map((form) => form.matches(':invalid')).join());
showForms();
document.querySelector('input').setAttribute('form', 'other');
showForms();
document.forms[0].id = 'other';
showForms();
