package io.millrace.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Rules of event time that outgrow a screen have become a list of special cases. */
class TimeRulesTest {
    private static final int SCREEN_WORDS = 350;

    private final List<String> rules = Project.read(
                    Project.files("docs/reference/time.md").get(0))
            .lines()
            .dropWhile(line -> !line.equals("## The rules"))
            .skip(1)
            .takeWhile(line -> !line.startsWith("## "))
            .filter(line -> !line.isBlank())
            .toList();

    @Test
    void theyFitOneScreen() {
        assertThat(String.join(" ", rules).split("[\\s|]+")).hasSizeBetween(1, SCREEN_WORDS);
    }

    @Test
    void whatCanStillBeLateFitsThreeLines() {
        assertThat(rules.stream()
                        .dropWhile(line -> !line.equals("### What can still be late"))
                        .skip(1))
                .hasSizeBetween(1, 3);
    }
}
