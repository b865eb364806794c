// Documents as XMLHttpRequest receives and sends them.
'use strict';

/**
 * @param {string} text
 * @param {boolean} isHtml
 */
exports.parse = (text, isHtml) => {
  const parsed = new (require('DOMParser'))().parseFromString(text, isHtml ? 'text/html' : 'application/xml');
  return !isHtml && parsed.getElementsByTagNameNS('http://www.w3.org/1999/xhtml', 'parsererror').length ? null : parsed;
};

/** @param {Document} sent */
exports.toBlob = (sent) => {
  const isHtml = sent.contentType === 'text/html';
  const doctype = sent.doctype ? `<!DOCTYPE ${sent.doctype.name}>` : '';
  const text = isHtml
    ? doctype + (sent.documentElement?.outerHTML ?? '')
    : new (require('XMLSerializer'))().serializeToString(sent);
  return new (require('Blob'))([text], { type: `${isHtml ? 'text/html' : 'application/xml'};charset=UTF-8` });
};
