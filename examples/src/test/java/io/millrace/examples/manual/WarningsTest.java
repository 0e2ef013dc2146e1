package io.millrace.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.node.Code;
import org.junit.jupiter.api.Test;

/** Holds the documented warnings and the logged ones against each other. */
class WarningsTest {
    private static final Pattern CALL =
            Pattern.compile("(?:\\.warn|(?:LOG|\\.class\\))\\s*\\.error)\\((?:\"(.*?[^\\\\])\")?|::warn\\b");

    /** The classes that log a message which is put together elsewhere, with a phrase of it. */
    private static final Map<String, String> COMPOSED = Map.of(
            "Admission", "cannot be checked yet",
            "DatabaseFiles", "It is restored from its topic",
            "KafkaGroupReader", "has members that are not Millrace",
            "TaskOffsets", "Kafka Streams did not close its files",
            "TimeReporter", "back for over a minute",
            "UnusedSettings", "has no effect",
            "UserAssignor", "The task assignor");

    /** By class. Strings are joined, each placeholder is an ellipsis, and no line break follows a bracket. */
    private static final List<Map.Entry<String, String>> SOURCES =
            Project.files("millrace-{streams,console}/src/main/**.java").stream()
                    .map(file -> Map.entry(
                            file.getFileName().toString().replace(".java", ""),
                            Project.read(file)
                                    .replaceAll("\"\\s*\\+\\s*\"", "")
                                    .replace("{}", "…")
                                    .replaceAll("\\(\\s+", "(")))
                    .toList();

    private final List<String> listed = phrases("docs/reference/warnings.md");

    @Test
    void everyWarningIsListed() {
        List<String> messages = SOURCES.stream()
                .flatMap(source -> CALL.matcher(source.getValue())
                        .results()
                        .map(call -> call.group(1) != null
                                ? call.group(1)
                                : COMPOSED.getOrDefault(source.getKey(), "what is logged by " + source.getKey())))
                .toList();

        assertThat(messages).containsAll(COMPOSED.values());
        assertThat(messages.stream().filter(message -> listed.stream().noneMatch(message::contains)))
                .as("messages that docs/reference/warnings.md lacks")
                .isEmpty();
    }

    @Test
    void everyListedWarningIsInTheCode() {
        assertThat(listed.stream()
                        .filter(phrase -> SOURCES.stream()
                                .noneMatch(source -> source.getValue().contains(phrase))))
                .isEmpty();
    }

    @Test
    void theManualQuotesListedWarnings() {
        assertThat(phrases("docs/manual/troubleshooting.md")).isNotEmpty().isSubsetOf(listed);
    }

    /** The code in the first column of the page's tables. */
    private static List<String> phrases(String page) {
        return Page.of(Path.of(page))
                .all(Code.class)
                .filter(code -> code.getParent() instanceof TableCell cell && cell.getPrevious() == null)
                .map(Code::getLiteral)
                .toList();
    }
}
