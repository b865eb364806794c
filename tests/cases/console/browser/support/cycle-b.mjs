import './cycle-a.mjs';
export const b = import.meta.url.split('/').pop();
