// Writes a file of JSON lines with the official Node client, and prints every reply. Arguments: URL, index, file.

import { readFileSync } from "node:fs";
import { Client } from "@elastic/elasticsearch";

const [node, index, file] = process.argv.slice(2);
const [first, second, ...others] = readFileSync(file, "utf8").trim().split("\n").map((line) => JSON.parse(line));
const client = new Client({ node });
const print = async (reply) => console.log(JSON.stringify(await reply.catch(({ meta }) => [meta.statusCode, meta.body])));

await print(client.ping());
await print(client.info());
await print(client.license.get());
await print(client.index({ index, id: first.id, document: first }));
await print(client.create({ index, id: second.id, document: second }));
await print(client.create({ index, id: second.id, document: second }));

// One request of more than 20 MB.
const half = Math.floor(others.length / 2);
const padding = " ".repeat(Math.ceil(21e6 / half));
const operations = others.slice(0, half).flatMap((each) => [{ create: { _id: each.id } }, { ...each, padding }]);
await print(client.bulk({ index, operations, filter_path: "errors,items.*._id,items.*.status" }));

const compressing = new Client({ node, compression: true });
const onDocument = (each) => ({ index: { _index: index, _id: each.id } });
const { total, successful, failed } = await compressing.helpers.bulk({ datasource: others.slice(half), onDocument });
console.log(total, successful, failed);
