// The little that the plugins use of what is around them.

/** Stands above each plugin, once it is installed. */
declare const launch: { program: string; args: string[]; failClosed: boolean; timeoutMs: number };

declare module "node:child_process" {
  export interface Failure extends Error {
    code?: string | number | null;
    signal?: string | null;
    killed?: boolean;
  }
  export function execFile(
    program: string,
    args: string[],
    options: { timeout: number; killSignal: string; windowsHide: boolean },
    done: (error: Failure | null, output: string) => void,
  ): { stdin: { on(event: "error", listener: () => void): void; end(text: string): void } | null };
}

declare module "node:process" {
  export const argv: string[];
}
