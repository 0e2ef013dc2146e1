package io.millrace.console.page;

import io.millrace.console.http.Refusal;
import io.millrace.console.http.Response;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The page's files, which lie beside this class. The build unpacks the two libraries there. */
final class Assets {
    /** Trusted types, with no policy allowed, make the browser refuse every way of turning a string into markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            + "require-trusted-types-for 'script'; trusted-types 'none'";

    /** No such name leads out of the directory, or to a class. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z-]+(?:\\.[a-z]+){0,2}\\.(js|css|svg)");

    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript; charset=utf-8", "css", "text/css; charset=utf-8", "svg", "image/svg+xml");

    private Assets() {}

    static Response page() {
        return Response.resource(Assets.class, "index.html", "text/html; charset=utf-8")
                .with("Content-Security-Policy", POLICY);
    }

    static Response named(String name) {
        Matcher file = NAME.matcher(name);
        if (!file.matches() || Assets.class.getResource(name) == null) {
            throw new Refusal(404, "unknown-path", "The page has no such file.");
        }
        return Response.resource(Assets.class, name, Objects.requireNonNull(TYPES.get(file.group(1))));
    }
}
