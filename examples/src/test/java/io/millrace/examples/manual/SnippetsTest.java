package io.millrace.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.node.FencedCodeBlock;
import org.junit.jupiter.api.Test;

/** Holds the snippets of the manual and the README to the code that this package's tests run. */
class SnippetsTest {
    private final List<Page> pages =
            Project.files("{README.md,docs/manual/*.md}").stream().map(Page::of).toList();

    @Test
    void everyJavaSnippetIsCodeOfATest() {
        String tests = Project.files("examples/src/test/**/manual/*Test.java").stream()
                .map(file -> squeezed(Project.read(file)))
                .collect(Collectors.joining());

        assertThat(snippets("java").filter(snippet -> !tests.contains(squeezed(snippet))))
                .isEmpty();
    }

    @Test
    void everyDependencyIsAModuleOfThisVersion() {
        assertThat(snippets("xml")).isNotEmpty().allSatisfy(snippet -> {
            String module = snippet.replaceAll("(?s).*<artifactId>|</artifactId>.*", "");
            String pom = squeezed(Project.read(Path.of(module, "pom.xml")));
            assertThat(squeezed(snippet)).startsWith("<dependency>").endsWith("</dependency>");
            assertThat(pom)
                    .contains(
                            squeezed(snippet).replace("dependency>", "parent>").replace(module, "millrace"));
        });
    }

    /** {@link DeployingTest} takes the one manifest. The README's commands build and test the project, so no test can run them. */
    @Test
    void noSnippetEscapesTheseChecks() {
        assertThat(pages.stream()
                        .flatMap(page -> page.all(FencedCodeBlock.class)
                                .map(FencedCodeBlock::getInfo)
                                .filter(language -> !language.matches("java|xml"))
                                .map(language -> page.file().getFileName() + " " + language)))
                .containsExactlyInAnyOrder("README.md sh", "deploying.md yaml");
    }

    private Stream<String> snippets(String language) {
        return pages.stream().flatMap(page -> page.snippets(language));
    }

    /** The formatter and a page break lines in different places. */
    private static String squeezed(String code) {
        return code.replaceAll("\\s", "");
    }
}
