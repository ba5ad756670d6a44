type Plugin = (options: rateWindow.Options) => { take(): boolean }

declare namespace rateWindow {
  export interface Options {
    limit: number
  }

  export const rateWindow: Plugin
  export { rateWindow as default }
}

declare function rateWindow (...params: Parameters<Plugin>): ReturnType<Plugin>
export = rateWindow
