/** Grafana's module loader, which hands the factory its dependencies in order. */
declare function define(dependencies: string[], factory: (...modules: any[]) => object): void;
