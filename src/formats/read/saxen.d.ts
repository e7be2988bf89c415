// The package comes without types.
declare module "saxen" {
  type Decode = (text: string) => string;

  /** `parse` throws on XML that is not well formed. */
  export class Parser {
    on(
      event: "openTag",
      hook: (name: string, attributes: () => Record<string, string> | false, decode: Decode) => void,
    ): void;
    on(event: "text", hook: (text: string, decode: Decode) => void): void;
    on(event: "cdata" | "closeTag", hook: (text: string) => void): void;
    parse(xml: string): void;
  }
}
