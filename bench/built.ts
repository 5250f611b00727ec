/** A module of the built package. The source would run through jiti's slower module wrappers. */
export function built<T>(path: string): Promise<T> {
  return import(new URL(`../dist/functions/${path}.js`, import.meta.url).href);
}
