export interface Settings {
  library?: string;
}

export const settings: Settings = { library: process.env.LIBRARY };
