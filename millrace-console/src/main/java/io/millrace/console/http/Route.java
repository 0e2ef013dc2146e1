package io.millrace.console.http;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * What a GET of one path does.
 *
 * @param path in which a segment such as {@code {store}} matches anything
 * @param parameters those that the query string may have
 * @param handler may throw a {@link Refusal}
 */
public record Route(String path, Audience audience, Set<String> parameters, Function<Request, Response> handler) {
    /** Who may ask. */
    public enum Audience {
        /** Needs no token, and is never turned away for load. Only for what is cheap and tells nothing of the application. */
        ANYONE,
        CLIENTS,
        /** Other instances. They have a quota of their own, since the clients that wait for them may fill the first. */
        MEMBERS
    }

    public Route(String path, Audience audience, Function<Request, Response> handler) {
        this(path, audience, Set.of(), handler);
    }

    /** The values of the path's variables, if it matches. */
    Optional<Map<String, String>> match(List<String> segments) {
        String[] pattern = path.split("/", -1);
        if (pattern.length != segments.size()) {
            return Optional.empty();
        }
        Map<String, String> variables = new HashMap<>();
        for (int i = 0; i < pattern.length; i++) {
            if (pattern[i].startsWith("{")) {
                variables.put(pattern[i].substring(1, pattern[i].length() - 1), segments.get(i));
            } else if (!pattern[i].equals(segments.get(i))) {
                return Optional.empty();
            }
        }
        return Optional.of(variables);
    }
}
