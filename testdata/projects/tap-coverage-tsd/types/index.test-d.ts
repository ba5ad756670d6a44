import { expectError, expectType } from 'tsd'
import byDefault, { rateWindow, Options } from '..'

const options: Options = { limit: 1 }
expectType<boolean>(byDefault(options).take())
expectError(rateWindow({}))
