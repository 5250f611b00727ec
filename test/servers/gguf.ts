/** Writes version 3 of GGUF, the file format of llama.cpp and Ollama. All numbers are little-endian. */

const TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const FLOAT32_TENSOR = 0;
const ALIGNMENT = 32;

const encode = {
  uint32: (value) => Buffer.from(Uint32Array.of(value).buffer),
  uint64: (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer),
  int32: (value) => Buffer.from(Int32Array.of(value).buffer),
  float32: (value) => Buffer.from(Float32Array.of(value).buffer),
  bool: (value) => Buffer.of(Number(value)),
  string: (value) => Buffer.concat([encode.uint64(Buffer.byteLength(value)), Buffer.from(value)]),
};

function encodeTyped(type, value) {
  const tag = encode.uint32(TYPES[type]);
  if (!Array.isArray(value)) return [tag, encode[type](value)];
  return [encode.uint32(TYPES.array), tag, encode.uint64(value.length), ...value.map(encode[type])];
}

function align(bytes) {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}

/** Each value of `metadata` is `[type, value or list]`. A tensor is a Float32Array, or a list of them as its rows. */
export function encodeGguf(metadata, tensors) {
  const header = [
    Buffer.from("GGUF"),
    encode.uint32(3),
    encode.uint64(Object.keys(tensors).length),
    encode.uint64(Object.keys(metadata).length),
  ];
  for (const [key, [type, value]] of Object.entries(metadata))
    header.push(encode.string(key), ...encodeTyped(type, value));

  let data = Buffer.alloc(0);
  for (const [name, tensor] of Object.entries(tensors)) {
    const isMatrix = Array.isArray(tensor);
    const rows = isMatrix ? tensor : [tensor];
    const sizes = isMatrix ? [rows[0].length, rows.length] : [tensor.length];
    header.push(encode.string(name), encode.uint32(sizes.length), ...sizes.map(encode.uint64));
    header.push(encode.uint32(FLOAT32_TENSOR), encode.uint64(data.length));
    data = align(Buffer.concat([data, ...rows.map((row) => Buffer.from(row.buffer))]));
  }
  return Buffer.concat([align(Buffer.concat(header)), data]);
}
