// The package has no type declarations.
declare module 'saxen' {
  export class Parser {
    on(event: 'openTag', listener: (name: string, getAttributes: () => Record<string, string>) => void): this;
    on(event: 'closeTag' | 'text' | 'cdata', listener: (value: string) => void): this;
    on(event: 'error' | 'warn', listener: (error: Error) => void): this;
    write(chunk: string): this;
    end(): void;
  }
}
