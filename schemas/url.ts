/** Whether a URL's host is localhost, 127.x.x.x or [::1]. It throws if the text is no URL. */
export function isLoopback(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** Whether a secret may be sent to this address: https, or loopback, and with no credentials of its own. */
export function isSafeUrl(url: string, allowHttp = false): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, username, password } = new URL(url);
  return !username && !password && (protocol === "https:" || (protocol === "http:" && (allowHttp || isLoopback(url))));
}
