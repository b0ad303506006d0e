import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch._types.ElasticsearchException;
import co.elastic.clients.transport.rest5_client.low_level.ResponseException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads through the official Java client, and prints what it found as JSON. */
public class Read {
    public static void main(String[] arguments) throws Exception {
        String index = arguments[1], id = "EXAMPLE-003";
        Class<ObjectNode> json = ObjectNode.class;
        Map<String, Object> found = new HashMap<>();
        try (var es = ElasticsearchClient.of(b -> b.host(arguments[0]))) {
            found.put("server", es.info().name());
            found.put("title", es.get(g -> g.index(index).id(id), json).source().get("title"));
            found.put("exists", List.of(
                es.exists(e -> e.index(index).id(id)).value(), es.exists(e -> e.index(index).id("none")).value()));
            var docs = es.mget(m -> m.index(index).ids(id, "none"), json).docs();
            found.put("mget", docs.stream().map(doc -> doc.result().found()).toList());
            var mapping = es.indices().getMapping(m -> m.index(index)).mappings().values().iterator().next();
            found.put("date_type", mapping.mappings().properties().get("start_date")._kind().jsonValue());
            found.put("caps", es.fieldCaps(f -> f.index(index).fields("enrollment")).fields().get("enrollment").keySet());

            var expanded = es.search(s -> s.index(index)
                .query(q -> q.match(m -> m.field("interventions.name").query("Tagrisso")))
                .aggregations("names", a -> a.terms(t -> t.field("conditions").size(1))), json);
            found.put("expanded", expanded.hits().total().value());
            found.put("condition", expanded.aggregations().get("names").sterms().buckets().array().get(0).key().stringValue());
            found.put("large", es.count(c -> c.index(index)
                .query(q -> q.range(r -> r.number(n -> n.field("enrollment").gt(100.0))))).count());
            found.put("alike", es.search(s -> s.index(index).query(q -> q.moreLikeThis(m -> m.fields("summary")
                .like(l -> l.document(d -> d.index(index).id(id))).minTermFreq(1))), json).hits().total().value());

            var opened = es.search(s -> s.index(index).size(40).scroll(t -> t.time("1m")), json);
            var scrolled = es.scroll(s -> s.scrollId(opened.scrollId()).scroll(t -> t.time("1m")), json);
            found.put("scrolled", opened.hits().hits().size() + scrolled.hits().hits().size());
            es.clearScroll(c -> c.scrollId(scrolled.scrollId()));

            String pit = es.openPointInTime(p -> p.index(index).keepAlive(t -> t.time("1m"))).id();
            var first = es.search(s -> s.pit(p -> p.id(pit)).size(25)
                .sort(o -> o.field(f -> f.field("_shard_doc"))), json).hits().hits();
            var rest = es.search(s -> s.pit(p -> p.id(pit)).size(100).searchAfter(first.get(24).sort())
                .sort(o -> o.field(f -> f.field("_shard_doc"))), json).hits().hits();
            found.put("paged", first.size() + rest.size());
            found.put("closed", es.closePointInTime(c -> c.id(pit)).succeeded());

            try {
                es.delete(d -> d.index(index).id(id));
            } catch (ElasticsearchException refused) {
                found.put("write", refused.status());
            } catch (ResponseException refused) {
                found.put("write", refused.getResponse().getStatusCode());
            }
        }
        System.out.println(new ObjectMapper().writeValueAsString(found));
    }
}
