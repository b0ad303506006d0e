// Reads through the official JavaScript client, and prints what it found as JSON.
import { Client } from "@elastic/elasticsearch";

const [node, index] = process.argv.slice(2);
const es = new Client({ node });
const id = "EXAMPLE-003";
const search = (body) => es.search({ index, ...body });
const found = { server: (await es.info()).name };

found.title = (await es.get({ index, id }))._source.title;
found.exists = [await es.exists({ index, id }), await es.exists({ index, id: "none" })];
found.mget = (await es.mget({ index, ids: [id, "none"] })).docs.map((doc) => doc.found);
const [{ mappings }] = Object.values(await es.indices.getMapping({ index }));
found.date_type = mappings.properties.start_date.type;
found.caps = Object.keys((await es.fieldCaps({ index, fields: ["enrollment"] })).fields.enrollment);

const expanded = await search({
  query: { match: { "interventions.name": "Tagrisso" } },
  aggs: { names: { terms: { field: "conditions", size: 1 } } },
});
found.expanded = expanded.hits.total.value;
found.condition = expanded.aggregations.names.buckets[0].key;
found.large = (await es.count({ index, query: { range: { enrollment: { gt: 100 } } } })).count;
const like = { more_like_this: { fields: ["summary"], like: [{ _index: index, _id: id }], min_term_freq: 1 } };
found.alike = (await search({ query: like })).hits.total.value;

found.scrolled = 0;
for await (const page of es.helpers.scrollSearch({ index, size: 25 })) found.scrolled += page.documents.length;

const pit = { id: (await es.openPointInTime({ index, keep_alive: "1m" })).id };
const first = await es.search({ pit, size: 25, sort: ["_shard_doc"] });
const rest = await es.search({ pit, size: 100, sort: ["_shard_doc"], search_after: first.hits.hits.at(-1).sort });
found.paged = first.hits.hits.length + rest.hits.hits.length;
found.closed = (await es.closePointInTime(pit)).succeeded;

found.write = await es.delete({ index, id }).catch((error) => error.meta.statusCode);
console.log(JSON.stringify(found));
await es.close();
