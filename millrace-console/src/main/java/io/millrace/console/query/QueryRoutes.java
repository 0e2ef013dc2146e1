package io.millrace.console.query;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.console.http.Refusal;
import io.millrace.console.http.Request;
import io.millrace.console.http.Response;
import io.millrace.console.http.Route;
import io.millrace.console.query.Question.Form;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routed queries over HTTP. */
final class QueryRoutes {
    private static final Set<String> OPTIONS =
            Set.of("timeoutMs", "standby", "maxLag", "partition", "encoding", "show");
    private static final List<String> PAGING = List.of("limit", "cursor", "order", "count");

    private final Router router;

    record Listing(List<Listed> stores) {}

    record Listed(
            String name,
            String kind,
            boolean global,
            int partitions,
            @Nullable String keyType,
            @Nullable String valueType,
            List<String> queries) {}

    record Shown(
            JsonNode key,
            String keyBytes,
            JsonNode value,
            @Nullable Long timestamp,
            @Nullable Long start,
            @Nullable Long end,
            int partition) {}

    record Page(
            List<Shown> entries,
            @Nullable String next,
            List<Answer.Source> sources,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Count count) {}

    record Found(@JsonUnwrapped Shown entry, List<Answer.Source> sources) {}

    record Absent(String error, String message, List<Answer.Source> sources) {}

    QueryRoutes(Router router) {
        this.router = router;
    }

    List<Route> all() {
        List<Route> routes = new ArrayList<>(List.of(
                new Route("/api/stores", Route.Audience.CLIENTS, request -> stores()),
                query("keys/{key}", this::key, "asOf"),
                // Clients take "." and ".." in a path for directions, however they are escaped.
                query("keys", this::key, "key", "asOf"),
                paged("range", this::range, "from", "to"),
                paged("prefix", this::prefix, "prefix"),
                timed(Form.WINDOWS),
                timed(Form.SESSIONS),
                timed(Form.VERSIONS)));
        PartitionRequest.PATHS.forEach(path -> routes.add(new Route(
                path, Route.Audience.MEMBERS, Set.of(PartitionRequest.PARAMETER), refusing(this::readPartitions))));
        return routes;
    }

    private static Route paged(String path, Function<Request, Response> handler, String... parameters) {
        return query(
                path,
                handler,
                Stream.concat(PAGING.stream(), Stream.of(parameters)).toArray(String[]::new));
    }

    private static Route query(String path, Function<Request, Response> handler, String... parameters) {
        Set<String> all = new HashSet<>(OPTIONS);
        all.addAll(List.of(parameters));
        return new Route("/api/stores/{store}/" + path, Route.Audience.CLIENTS, all, refusing(handler));
    }

    private static Function<Request, Response> refusing(Function<Request, Response> handler) {
        return request -> {
            try {
                return handler.apply(request);
            } catch (QueryException e) {
                int status = switch (e.reason()) {
                    case BAD_KEY, BAD_REQUEST, UNSUPPORTED -> 400;
                    case UNKNOWN_STORE -> 404;
                    case AMBIGUOUS -> 409;
                    case UNAVAILABLE -> 503;
                };
                throw new Refusal(status, label(e.reason()), e.problem, e.advice);
            }
        };
    }

    private static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private Response stores() {
        return Response.json(
                new Listing(router.replicas.stores().stream().map(this::listed).toList()));
    }

    private Listed listed(String store) {
        Optional<Texts<?, ?>> texts = router.find(store);
        return new Listed(
                store,
                texts.map(own -> label(own.face.kind())).orElse("custom"),
                router.replicas.isGlobal(store),
                router.replicas.partitions(store),
                texts.flatMap(own -> own.keyType).map(JavaType::toCanonical).orElse(null),
                texts.flatMap(own -> own.valueType).map(JavaType::toCanonical).orElse(null),
                texts.stream()
                        .flatMap(own -> Form.of(own.face.kind()).stream())
                        .filter(form -> form != Form.AS_OF)
                        .map(form -> form.label)
                        .toList());
    }

    private Response key(Request request) {
        String store = request.required("store");
        request.required("key");
        Optional<Long> asOf = Times.lastMs(request, "asOf");
        Form form = asOf.isPresent() ? Form.AS_OF : Form.KEY;
        byte[] key = key(request, "key", form);
        Page page = ask(request, new Question(store, form, key, null, 0, asOf.orElse(Long.MAX_VALUE)));
        return page.entries().isEmpty()
                ? Response.json(404, new Absent("absent", "The store does not have this key.", page.sources()))
                : Response.json(new Found(page.entries().get(0), page.sources()));
    }

    private Response range(Request request) {
        byte[] from = key(request, "from", Form.RANGE);
        byte[] to = key(request, "to", Form.RANGE);
        return Response.json(ask(request, new Question(request.required("store"), Form.RANGE, from, to)));
    }

    private Response prefix(Request request) {
        String store = request.required("store");
        Texts<?, ?> texts = router.readable(store, Form.PREFIX);
        String text = request.required("prefix");
        byte[] prefix = isBinary(request) ? binary(text) : texts.prefix(text);
        return Response.json(ask(request, new Question(store, Form.PREFIX, prefix, null)));
    }

    private Route timed(Form form) {
        return paged(
                form.label,
                request -> {
                    byte[] key = key(request, "key", form);
                    if (key == null && form == Form.VERSIONS) {
                        throw Refusal.badRequest("The parameter 'key' is missing.");
                    }
                    long fromMs = Times.firstMs(request, "from").orElse(0L);
                    long toMs = Times.lastMs(request, "to").orElse(Long.MAX_VALUE);
                    return Response.json(
                            ask(request, new Question(request.required("store"), form, key, null, fromMs, toMs)));
                },
                "key",
                "from",
                "to");
    }

    private byte @Nullable [] key(Request request, String name, Form form) {
        Texts<?, ?> texts = router.readable(request.required("store"), form);
        boolean binary = isBinary(request);
        return request.optional(name)
                .map(text -> binary ? binary(text) : texts.key(text))
                .orElse(null);
    }

    private static boolean isBinary(Request request) {
        return request.choice("encoding", "text", "base64").equals("base64");
    }

    private static byte[] binary(String text) {
        try {
            return Base64.getUrlDecoder().decode(text.replace('+', '-').replace('/', '_'));
        } catch (IllegalArgumentException e) {
            throw new QueryException(QueryException.Reason.BAD_KEY, "That key is not in Base64.");
        }
    }

    private Page ask(Request request, Question question) {
        Options options = new Options(
                request.number("timeoutMs").orElse(Options.DEFAULT.timeoutMs()),
                request.choice("standby", "false", "true").equals("true"),
                request.number("maxLag").orElse(null),
                request.number("partition").orElse(null),
                request.number("limit").orElse(Options.DEFAULT.limit()),
                request.optional("cursor").orElse(null),
                request.choice("count", "false", "true").equals("true"));
        boolean descending = request.choice("order", "ascending", "descending").equals("descending");
        boolean asText = request.choice("show", "json", "text").equals("text");
        Search.Result result = router.ask(question.ordered(descending), options);
        Texts<?, ?> texts = router.readable(question.store());
        return new Page(
                result.rows().stream()
                        .map(row -> shown(row, texts, asText ? Texts::showAsText : Texts::show))
                        .toList(),
                result.next(),
                result.sources(),
                result.count());
    }

    private static Shown shown(Stored row, Texts<?, ?> texts, BiFunction<@Nullable Object, byte[], JsonNode> show) {
        Answer.Entry<?, ?> entry = row.decode(texts.face.codec());
        return new Shown(
                show.apply(entry.key(), row.place().key()),
                Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(row.place().key()),
                show.apply(entry.value(), row.value()),
                entry.timestamp(),
                entry.start(),
                entry.end(),
                entry.partition());
    }

    private Response readPartitions(Request request) {
        PartitionRequest asked;
        try {
            asked = PartitionRequest.of(request.required(PartitionRequest.PARAMETER));
        } catch (IllegalArgumentException | UncheckedIOException e) {
            throw Refusal.badRequest("The request cannot be read. Run one release on all instances.");
        }
        router.readable(asked.question().store(), asked.question().form());
        return Response.json(
                asked.run(router.replicas, router.peers.self().address().toString()));
    }
}
