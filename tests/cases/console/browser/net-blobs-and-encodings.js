const show = (...values) => console.log(JSON.stringify(values));
(async () => {
  const blob = new Blob(['é', new Uint8Array([33, 34]).subarray(1), new Blob(['xyz'])], { type: 'Text/Plain' });
  show(blob.size, blob.type, await blob.text(), await blob.slice(-3, -1).text(), blob.slice(4, 2).size);
  const file = structuredClone(new File([blob], 'a.txt', { lastModified: 5 }));
  show(file.name, file.lastModified, file instanceof Blob, [...new Uint8Array(await file.arrayBuffer())]);

  const url = URL.createObjectURL(blob);
  const pending = fetch(url);
  URL.revokeObjectURL(url);
  show(await (await pending).text(), await fetch(url).catch((error) => error.name));

  const reader = new FileReader();
  const events = [];
  for (const type of ['loadstart', 'progress', 'load', 'loadend']) reader.addEventListener(type, () => events.push(type + reader.readyState));
  await new Promise((resolve) => { reader.onloadend = resolve; reader.readAsDataURL(blob); });
  show(events, reader.result);

  const decode = (label, ...bytes) => new TextDecoder(label).decode(new Uint8Array(bytes));
  show(decode('latin1', 0x80, 0xe9), decode('gb2312', 0xd6, 0xd0, 0x80), decode('sjis', 0x93, 0xfa), decode('euc-kr', 0x8c, 0x63));
  show(decode('big5', 0xa4, 0xa4), decode('koi8-r', 0xc1), decode('utf-16', 0xff, 0xfe, 0x41, 0, 0x3d, 0xd8), decode('utf8', 0xf0, 0x9f, 0x41, 0xed, 0xa0, 0x80));
  const decoder = new TextDecoder();
  show([0xef, 0xbb, 0xbf, 0xf0, 0x9f, 0x98, 0x80, 0xe2].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })), decoder.decode());
  try { new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(0xff)); } catch (error) { show(error.name); }
  show([...new TextEncoder().encode('a\ud800')], new TextEncoder().encodeInto('a😀é', new Uint8Array(6)));

  show([...new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode('abc')))].slice(0, 4));
  show(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), crypto.getRandomValues(new Uint32Array(8)).some(Boolean));
  try { crypto.getRandomValues(new Float32Array(1)); } catch (error) { show(error.name); }
})();
