"""Prints the HTML standard's named character references as rows of a C table, sorted for bsearch()."""

from html.entities import html5

for name in sorted(html5):
    text = "".join(f"\\x{byte:02x}" for byte in html5[name].encode())
    print(f'{{ "{name}", "{text}" }},')
