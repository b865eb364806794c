const show = (...values) => console.log(JSON.stringify(values));
const url = new URL('../a b/./c?x=1 2&y=é#f g', 'https://user:p@ss@EXAMPLE.test:443/one/two/');
show(url.href, url.origin, url.username, url.password, url.host, url.pathname, url.search, url.hash);
for (const [part, value] of [['protocol', 'http'], ['protocol', 'mailto'], ['port', '80'], ['port', '8080x'],
  ['port', '99999'], ['host', 'bücher.test:81/x'], ['hostname', '0x7f.1'], ['pathname', 'p?q#r'], ['search', '?a=1'],
  ['hash', ''], ['username', 'ü:'], ['password', '']]) {
  url[part] = value;
  show(part, url.href);
}
url.searchParams.append('b', 'x y+z');
url.searchParams.set('a', '\ud800');
show(url.search, [...url.searchParams]);
url.search = 'z=1&z=2&%zz=%C3&&=';
show([...url.searchParams], url.searchParams.size, url.searchParams.getAll('z'));
url.searchParams.delete('z', '1');
show(url.href, url.searchParams.has('z', '1'), url.searchParams.has('z'));
const sorted = new URLSearchParams({ '\uffff': 1, '😀': 2, b: 3, a: 4 });
sorted.append('a', 0);
sorted.sort();
show([...sorted.values()], String(new URLSearchParams([['a', 1]])), String(new URLSearchParams(sorted).get('b')));
show(URL.canParse('/x'), URL.canParse('/x', 'http://a'), URL.parse('http://[::1:0:0:0]:0/').host, URL.parse('http://a b^'));
for (const bad of [() => new URL('nope'), () => new URLSearchParams([['a']]), () => (url.href = '//')]) {
  try { bad(); } catch (error) { show(error.name); }
}
