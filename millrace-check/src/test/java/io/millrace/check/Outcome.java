package io.millrace.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;

/** What a run of the command printed, and its exit status. */
record Outcome(int status, String text) {
    static Outcome of(Object... arguments) {
        var text = new StringWriter();
        var out = new PrintWriter(text, true);
        int status = new Check()
                .commandLine
                .setOut(out)
                .setErr(out)
                .execute(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Outcome(status, text.toString());
    }

    Outcome says(int expectedStatus, String... parts) {
        assertThat(text).contains(parts);
        assertThat(status).as(text).isEqualTo(expectedStatus);
        return this;
    }

    Outcome omits(String... parts) {
        assertThat(text).doesNotContain(parts);
        return this;
    }
}
