export function slugify(text: string): string {
  return text.toLowerCase().replaceAll(' ', '-');
}

export function truncate(text: string, width: number): string {
  return text.substring(0, width);
}
