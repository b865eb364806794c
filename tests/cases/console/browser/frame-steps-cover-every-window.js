document.body.innerHTML = '<div style="height: 3000px"></div><iframe></iframe>';
const child = window.frames[0];
setTimeout(() => {
  window.onscroll = () => console.log('scroll');
  child.onresize = () => console.log('resize of the child');
  child.matchMedia('(min-width: 400px)').onchange = () => console.log('media of the child');
  child.requestAnimationFrame(() => console.log('frame of the child'));
  requestAnimationFrame(() => console.log('frame'));
  window.scrollTo(0, 9);
  document.querySelector('iframe').width = 500;
  document.body.getBoundingClientRect();

  const animation = document.body.animate({ opacity: [0, 1] }, 1000);
  animation.oncancel = () => console.log('cancel');
  animation.cancel();
}, 100);
