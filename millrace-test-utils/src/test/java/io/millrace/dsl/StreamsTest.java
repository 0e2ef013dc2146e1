package io.millrace.dsl;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Branched;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Printed;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamsTest {
    @AutoClose
    private final App app = new App();

    @Test
    void statelessOperatorsCompose() {
        app.watch(app.stream("in")
                .filter((key, value) -> !value.isEmpty())
                .flatMapValues(value -> List.of(value.split(" ")))
                .map((key, value) -> KeyValue.pair(value, key))
                .mapValues(value -> value + "!"));

        app.send("k", "").send("k", "a b");

        assertThat(app.seen).containsExactly("a=k!", "b=k!");
    }

    @Test
    void aRecordTakesOnlyTheFirstBranchThatFits() {
        Map<String, KStream<String, String>> branches = app.stream("in")
                .split(Named.as("by-"))
                .branch((key, value) -> value.startsWith("a"), Branched.as("a"))
                .branch((key, value) -> value.length() == 2)
                .defaultBranch();
        branches.forEach((name, branch) -> app.watch(branch.selectKey((key, value) -> name)));

        app.send("k", "ab").send("k", "bb").send("k", "b");

        assertThat(app.seen).containsExactly("by-a=ab", "by-2=bb", "by-0=b");
    }

    @Test
    void twoStreamsOfOneTopicBothGetEveryRecord() {
        app.watch(app.stream("in"));
        app.watch(app.stream("in").mapValues(value -> value + "2"));

        app.send("k", "v");

        assertThat(app.seen).containsExactly("k=v", "k=v2");
    }

    @Test
    void aRepartitionDropsNullKeys() {
        app.watch(app.stream("in").repartition());

        app.send(null, "lost").send("k", "v");

        assertThat(app.seen).containsExactly("k=v");
    }

    @Test
    void headersThatOneBranchAddsDoNotReachAnother() {
        KStream<String, String> in = app.stream("in");
        in.mapValues(value -> value).to((key, value, context) -> {
            context.headers().add("first", null);
            return "first";
        });
        in.to("second");

        app.send("k", "v");

        assertThat(headersIn("first")).hasSize(1);
        assertThat(headersIn("second")).isEmpty();
    }

    @Test
    void printWritesOneLineForEachRecord(@TempDir Path directory) {
        Path file = directory.resolve("printed");
        app.stream("in").print(Printed.<String, String>toFile(file.toString()).withLabel("in"));

        app.send("a", "1").send("b", "2");

        assertThat(file).hasContent("[in]: a, 1\n[in]: b, 2\n");
    }

    private Headers headersIn(String topic) {
        return app.driver()
                .createOutputTopic(topic, new StringDeserializer(), new StringDeserializer())
                .readRecord()
                .headers();
    }
}
