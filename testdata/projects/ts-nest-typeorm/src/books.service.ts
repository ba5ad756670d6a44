import { forwardRef, Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { AuthorsService } from './authors.service';
import { Book } from './entities';

@Injectable()
export class BooksService {
  constructor(
    private readonly source: DataSource,
    @Inject(forwardRef(() => AuthorsService)) private readonly authors: AuthorsService,
  ) {}

  async add(title: string, name: string): Promise<Book> {
    const { id } = await this.source.manager.save(Book, { title, author: await this.authors.add(name) });
    return this.source.manager.findOneOrFail(Book, { where: { id }, relations: { author: true } });
  }
}
