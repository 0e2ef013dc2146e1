package io.millrace.console.http;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The decoded variables of a request's path, and the parameters of its query string. */
public final class Request {
    private final Map<String, String> values;

    Request(Route route, Map<String, String> variables, @Nullable String rawQuery) {
        values = new HashMap<>(variables);
        for (String pair : rawQuery == null ? new String[0] : rawQuery.split("&", -1)) {
            if (pair.isEmpty()) {
                continue;
            }
            String[] parts = pair.split("=", 2);
            String name = decode(parts[0]);
            // A misspelt bound or time would otherwise get the answer to another question.
            if (!route.parameters().contains(name) && route.audience() != Route.Audience.ANYONE) {
                throw Refusal.badRequest("%s has no parameter '%s'. It takes %s."
                        .formatted(route.path(), name, new TreeSet<>(route.parameters())));
            }
            if (route.parameters().contains(name)
                    && values.put(name, parts.length == 2 ? decode(parts[1]) : "") != null) {
                throw Refusal.badRequest("The parameter '%s' is given twice. Give it once.".formatted(name));
            }
        }
    }

    /** In a path, unlike a query string, a plus is a plus. */
    static List<String> segmentsOf(String rawPath) {
        return Arrays.stream(rawPath.split("/", -1))
                .map(segment -> decode(segment.replace("+", "%2B")))
                .toList();
    }

    // The server reads a request one character a byte. Decoding leniently would turn a bad key into another key.
    private static String decode(String raw) {
        byte[] bytes = URLDecoder.decode(raw, StandardCharsets.ISO_8859_1).getBytes(StandardCharsets.ISO_8859_1);
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException e) {
            throw Refusal.badRequest("The URL is not percent-encoded UTF-8. For binary keys, use encoding=base64.");
        }
    }

    public Optional<String> optional(String name) {
        return Optional.ofNullable(values.get(name));
    }

    public String required(String name) {
        return optional(name).orElseThrow(() -> Refusal.badRequest("The parameter '%s' is missing.".formatted(name)));
    }

    public Optional<Long> number(String name) {
        try {
            return optional(name).map(Long::valueOf);
        } catch (NumberFormatException e) {
            throw Refusal.badRequest("The parameter '%s' must be a whole number.".formatted(name));
        }
    }

    /** One of some words, of which the first is the default. */
    public String choice(String name, String... words) {
        String word = optional(name).orElse(words[0]);
        if (!Arrays.asList(words).contains(word)) {
            throw Refusal.badRequest("The parameter '%s' must be %s.".formatted(name, String.join(" or ", words)));
        }
        return word;
    }
}
