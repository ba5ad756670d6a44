import { forwardRef, Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { BooksService } from './books.service';
import { Author } from './entities';
import { Settings } from './settings';

@Injectable()
export class AuthorsService {
  constructor(
    private readonly source: DataSource,
    @Inject(forwardRef(() => BooksService)) private readonly books: BooksService,
    @Inject('settings') private readonly settings: Settings,
  ) {}

  add(name: string): Promise<Author> {
    return this.source.manager.save(Author, { name });
  }

  async describe(): Promise<string> {
    const book = await this.books.add('Notes', 'Ada');
    const tables = (this.source.options.entities as { name: string }[]).map((entity) => entity.name);
    const count = await this.source.manager.count(Author);
    return `${this.settings.library} ${tables}: ${book.author.name} wrote ${book.title} (${book.id} of ${count})`;
  }
}
