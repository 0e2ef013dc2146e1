package io.millrace.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinksTest {
    private static final Pattern PAGE = Pattern.compile("docs/[\\w/-]+\\.md");

    @Test
    void everyLinkFindsItsFileAndHeading() {
        assertThat(Project.files("**.md").stream()
                        .flatMap(file -> broken(file).map(link -> file + " links to " + link)))
                .isEmpty();
    }

    @Test
    void everyPageThatCodeNamesExists() {
        assertThat(Project.files("{**.java,**/run,demo,bench,soak}").stream()
                        .flatMap(file -> PAGE.matcher(Project.read(file)).results())
                        .map(page -> Project.ROOT.resolve(page.group())))
                .isNotEmpty()
                .allSatisfy(page -> assertThat(page).exists());
    }

    @Test
    void brokenLinksAreFound(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("other.md"), "# A store's `rows`\n```\n# code\n```\n## Twice\n## Twice\n");
        Path page = Files.writeString(directory.resolve("page.md"), """
                # Top
                [a](#top) [b](other.md#a-stores-rows) [c](other.md#twice-1) [d](https://example.com) `[e](quoted.md)`
                [f](#bottom) [g](other.md#code) ![h](gone.png)

                | Cell |
                |---|
                | [i](gone.md#top) |
                """);

        assertThat(broken(page)).containsExactlyInAnyOrder("#bottom", "other.md#code", "gone.png", "gone.md#top");
    }

    /** Links to other sites are not followed. */
    private static Stream<String> broken(Path file) {
        Page page = Page.of(file);
        return Stream.concat(
                        page.all(Link.class).map(Link::getDestination),
                        page.all(Image.class).map(Image::getDestination))
                .filter(link -> !URI.create(link).isAbsolute() && !leadsSomewhere(file, URI.create(link)));
    }

    private static boolean leadsSomewhere(Path from, URI link) {
        Path target = link.getPath().isEmpty() ? from : from.resolveSibling(link.getPath());
        return Files.exists(target)
                && (link.getFragment() == null || Page.of(target).anchors().contains(link.getFragment()));
    }
}
