import { Module } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { AuthorsService } from './authors.service';
import { BooksService } from './books.service';
import * as entities from './entities';
import { settings } from './settings';

const connect = () =>
  new DataSource({ type: 'sqljs', synchronize: true, entities: Object.values(entities) }).initialize();

@Module({
  providers: [
    AuthorsService,
    BooksService,
    { provide: DataSource, useFactory: connect },
    { provide: 'settings', useValue: settings },
  ],
})
export class AppModule {}
