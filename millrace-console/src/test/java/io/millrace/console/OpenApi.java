package io.millrace.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.console.http.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Holds an OpenAPI description to what a console does. It knows only as much of JSON Schema as the description uses. */
record OpenApi(JsonNode root) {
    /** All routes but those of the page and those between instances. */
    void assertDescribes(List<Route> routes) {
        List<Route> published = routes.stream()
                .filter(route -> route.audience() != Route.Audience.MEMBERS)
                .filter(route -> !route.path().matches("/|/assets/.*|/api/status|/api/history"))
                .toList();
        assertThat(root.get("paths").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(
                        published.stream().map(Route::path).toList());
        for (Route route : published) {
            JsonNode operation = root.get("paths").get(route.path()).get("get");
            List<String> described = new ArrayList<>();
            operation
                    .path("parameters")
                    .forEach(parameter ->
                            described.add(resolve(parameter).get("in").asText() + " "
                                    + resolve(parameter).get("name").asText()));
            List<String> taken = new ArrayList<>();
            route.parameters().forEach(name -> taken.add("query " + name));
            Pattern.compile("\\{(\\w+)}")
                    .matcher(route.path())
                    .results()
                    .forEach(match -> taken.add("path " + match.group(1)));
            assertThat(described).as(route.path()).containsExactlyInAnyOrderElementsOf(taken);
            assertThat(operation.has("security")).as(route.path()).isEqualTo(route.audience() == Route.Audience.ANYONE);
        }
    }

    void assertFits(String path, Reply reply) {
        JsonNode responses = root.get("paths").get(path).at("/get/responses");
        String status = String.valueOf(reply.status());
        JsonNode response = resolve(responses.get(responses.has(status) ? status : "default"));
        assertFits(resolve(response.get("content").get("application/json").get("schema")), reply.json());
    }

    private void assertFits(JsonNode schema, JsonNode value) {
        if (schema.has("type")) {
            String type = value.isIntegralNumber()
                    ? "integer"
                    : value.getNodeType().name().toLowerCase(Locale.ROOT);
            assertThat(schema.get("type").toString())
                    .as("the type of %s", value)
                    .contains('"' + type + '"');
        }
        if (schema.has("enum")) {
            assertThat(schema.get("enum")).contains(value);
        }
        if (schema.has("items")) {
            value.forEach(item -> assertFits(resolve(schema.get("items")), item));
        }
        if (schema.has("properties") || schema.has("allOf")) {
            Map<String, JsonNode> properties = new HashMap<>();
            for (JsonNode part : schema.has("allOf") ? schema.get("allOf") : List.of(schema)) {
                resolve(part)
                        .get("properties")
                        .properties()
                        .forEach(field -> properties.put(field.getKey(), resolve(field.getValue())));
                resolve(part)
                        .get("required")
                        .forEach(name ->
                                assertThat(value.fieldNames()).toIterable().contains(name.asText()));
            }
            value.properties().forEach(field -> {
                assertThat(properties).containsKey(field.getKey());
                assertFits(properties.get(field.getKey()), field.getValue());
            });
        }
    }

    private JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? root.requiredAt(node.get("$ref").asText().substring(1)) : node;
    }
}
