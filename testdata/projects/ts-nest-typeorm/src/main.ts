import 'reflect-metadata';
import { config } from 'dotenv';
import { join } from 'path';

config({ path: join(__dirname, '..', 'settings.env') });

import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module';
import { AuthorsService } from './authors.service';

async function bootstrap() {
  const app = await NestFactory.createApplicationContext(AppModule, { logger: ['error'] });
  console.log(await app.get(AuthorsService).describe());
  await app.close();
}

if (require.main === module) void bootstrap();
