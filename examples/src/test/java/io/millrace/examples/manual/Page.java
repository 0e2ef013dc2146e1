package io.millrace.examples.manual;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

/** A Markdown file, as GitHub reads it. */
record Page(Path file, Node document) {
    private static final Parser PARSER =
            Parser.builder().extensions(List.of(TablesExtension.create())).build();

    static Page of(Path file) {
        return new Page(file, PARSER.parse(Project.read(file)));
    }

    <T extends Node> Stream<T> all(Class<T> type) {
        return within(document).filter(type::isInstance).map(type::cast);
    }

    /** The node and all below it, in the order of the text. */
    static Stream<Node> within(Node node) {
        return Stream.concat(
                Stream.of(node),
                Stream.iterate(node.getFirstChild(), Objects::nonNull, Node::getNext)
                        .flatMap(Page::within));
    }

    List<String> anchors() {
        IdGenerator ids = IdGenerator.builder().build();
        return all(Heading.class)
                .map(heading -> ids.generateId(within(heading).map(Page::textOf).collect(Collectors.joining())))
                .toList();
    }

    static String textOf(Node node) {
        if (node instanceof Code code) {
            return code.getLiteral();
        }
        return node instanceof Text text ? text.getLiteral() : "";
    }

    Stream<String> snippets(String language) {
        return all(FencedCodeBlock.class)
                .filter(block -> block.getInfo().equals(language))
                .map(FencedCodeBlock::getLiteral);
    }
}
