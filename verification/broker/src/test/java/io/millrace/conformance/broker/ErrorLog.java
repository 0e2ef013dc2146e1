package io.millrace.conformance.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps what is logged during a test, and passes it on when the test ends. */
final class ErrorLog implements BeforeEachCallback, AfterEachCallback {
    private final PrintStream usual = System.err;
    private final ByteArrayOutputStream logged = new ByteArrayOutputStream();

    List<String> warningsAbout(String subject) {
        return logged.toString(UTF_8)
                .lines()
                .filter(line -> line.contains(" WARN ") && line.contains(subject))
                .toList();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        System.setErr(new PrintStream(logged, true, UTF_8));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        System.setErr(usual);
        usual.print(logged.toString(UTF_8));
    }
}
