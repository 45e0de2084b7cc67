// These stand in for the packages' own types, so that checking the example installs nothing.
declare module "node:*";
declare module "deepagents";
declare module "@langchain/*";
