// What a page gets when it imports a file that is no script. A gateway bundles these kinds.

declare module "*.css" {}

declare module "*.glsl" {
  const text: string;
  export default text;
}
declare module "*.txt" {
  const text: string;
  export default text;
}

declare module "*.bin" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
declare module "*.glb" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "*.svg" {
  const url: string;
  export default url;
}
declare module "*.png" {
  const url: string;
  export default url;
}
declare module "*.jpg" {
  const url: string;
  export default url;
}
declare module "*.webp" {
  const url: string;
  export default url;
}
declare module "*.mp3" {
  const url: string;
  export default url;
}
declare module "*.ogg" {
  const url: string;
  export default url;
}
declare module "*.wav" {
  const url: string;
  export default url;
}
declare module "*.woff2" {
  const url: string;
  export default url;
}
