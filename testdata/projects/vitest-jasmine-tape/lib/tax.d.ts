export function rate(): number;
