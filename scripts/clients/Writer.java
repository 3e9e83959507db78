// Writes a file of JSON lines with the official Java client, and prints every reply. Arguments: URL, index, file.

import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch._types.VersionType;
import co.elastic.clients.elasticsearch.core.BulkRequest;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.util.List;
import java.util.concurrent.Callable;

public class Writer {
    public static void main(String[] arguments) throws Exception {
        String url = arguments[0], index = arguments[1];
        List<JsonNode> documents =
                new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(new File(arguments[2])).readAll();
        try (var client = ElasticsearchClient.of(b -> b.host(url).useCompression(true))) {
            print(() -> client.ping().value());
            print(() -> client.info());
            JsonNode first = documents.get(0), second = documents.get(1);
            print(() -> client.index(b -> b.index(index).id(id(first)).document(first)));
            for (int twice = 0; twice < 2; twice++) {
                print(() -> client.create(b -> b.index(index).id(id(second)).document(second)));
            }
            var bulk = new BulkRequest.Builder();
            for (JsonNode each : documents.subList(2, documents.size())) {
                bulk.operations(o -> o.index(b -> b.index(index).id(id(each)).document(each)
                        .routing("r").version(7L).versionType(VersionType.External)));
            }
            bulk.operations(o -> o.create(b -> b.index(index).id(id(first)).document(first)));
            bulk.operations(o -> o.delete(b -> b.index(index).id("absent")));
            client.bulk(bulk.build()).items().forEach(System.out::println);
        }
    }

    static String id(JsonNode document) {
        return document.get("id").asText();
    }

    static void print(Callable<Object> request) {
        try {
            System.out.println(request.call());
        } catch (Exception refusal) {
            System.out.println(refusal);
        }
    }
}
