package io.millrace.operator.join;

import static io.millrace.operator.join.JoinRun.PLUS;
import static io.millrace.operator.join.JoinRun.bytes;
import static io.millrace.operator.join.JoinRun.stream;
import static io.millrace.operator.join.JoinRun.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.junit.jupiter.api.Test;

class ForeignKeyJoinTest {

    private static final String HASH_OF_F1 = "6c97e18d1adb4962 9dacecb4a42754c1";
    private static final JoinRun INNER = JoinRun.of(builder -> table(builder, "a")
            .join(table(builder, "b"), ForeignKeyJoinTest::pointer, PLUS, TableJoined.as("N"))
            .toStream());

    /** One input is several updates of the left row, all made before any response arrives. */
    private static final JoinRun BURSTS = JoinRun.of(builder -> stream(builder, "a")
            .flatMapValues(values -> List.of(values.split(",")))
            .toTable()
            .join(table(builder, "b"), ForeignKeyJoinTest::pointer, PLUS)
            .toStream());

    /** A value points at its first letter, unless that is {@code n}. */
    private static String pointer(String value) {
        return value.startsWith("n") ? null : value.substring(0, 1);
    }

    @Test
    void innerJoinFollowsThePointer() {
        assertThat(INNER.results("b:1=one@0 a:p=1@1 a:p=2@2 a:p=n@3 a:p=1@4 a:p=n@5"))
                .containsExactly("p=1+one@1", "p=null@2", "p=null@3", "p=1+one@4", "p=null@5");
    }

    @Test
    void changeOfARightRowReachesExactlyItsSubscribers() {
        assertThat(INNER.results("a:p=f@1 a:q=f@2 a:r=g@3 b:f=x@4 b:ff=y@5 a:p=-@6 b:f=-@7"))
                .containsExactly("p=f+x@4", "q=f+x@4", "p=null@6", "q=null@7");
    }

    @Test
    void leftJoinKeepsRowsThatPointNowhere() {
        assertThat(JoinRun.of(builder -> table(builder, "a")
                                .leftJoin(table(builder, "b"), ForeignKeyJoinTest::pointer, PLUS)
                                .toStream())
                        .results("a:p=f@1 b:f=x@2 a:p=n@3 b:f=y@4 a:p=-@5"))
                .containsExactly("p=f+null@1", "p=f+x@2", "p=n+null@3", "p=null@5");
    }

    @Test
    void rightRowOfNoBytesMatches() {
        assertThat(INNER.results("b:f=@1 a:p=f@2 a:q=f@3 b:f=x@4 b:f=@5 b:f=-@6"))
                .containsExactly("p=f+@2", "q=f+@3", "p=f+x@4", "q=f+x@4", "p=f+@5", "q=f+@5", "p=null@6", "q=null@6");
        assertThat(INNER.bytesIn("N-subscription-response-topic", "b:f=@1 a:k=f1@2"))
                .containsExactly(bytes("6b > 00" + HASH_OF_F1));
    }

    @Test
    void markOfAnEmptyRowReachesNeitherTheResultNorASiblingOfTheJoin() {
        JoinRun headers = JoinRun.of(builder -> {
            KTable<String, String> right = table(builder, "b");
            return table(builder, "a")
                    .join(right, ForeignKeyJoinTest::pointer, PLUS)
                    .toStream()
                    .merge(right.toStream())
                    .processValues(() -> new ContextualFixedKeyProcessor<String, String, String>() {
                        @Override
                        public void process(FixedKeyRecord<String, String> record) {
                            context().forward(record.withValue(record.headers().toArray().length + " headers"));
                        }
                    });
        });

        assertThat(headers.results("a:p=f@1 b:f=@2 a:q=f@3"))
                .containsExactly("f=0 headers@2", "p=0 headers@2", "q=0 headers@3");
    }

    @Test
    void resultIsDeletedEvenIfTheRowChangesAgainBeforeTheResponse() {
        assertThat(BURSTS.results("b:f=x@1 a:p=f@2 a:p=g1,g2@3")).containsExactly("p=f+x@2", "p=null@3");
        assertThat(BURSTS.results("b:f=x@1 a:p=f@2 a:p=n1,n2@3")).containsExactly("p=f+x@2", "p=null@3");
    }

    @Test
    void afterAnyBurstsTheResultIsTheJoinOfBothTables() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            Map<String, String> left = new HashMap<>();
            Map<String, String> right = new HashMap<>();
            List<String> inputs = new ArrayList<>();
            for (int timeMs = 0; timeMs < 30; timeMs++) {
                if (random.nextInt(3) == 0) {
                    String key = random.nextBoolean() ? "f" : "g";
                    String value = random.nextBoolean() ? "-" : "r" + timeMs;
                    right.put(key, value);
                    inputs.add("b:%s=%s@%d".formatted(key, value, timeMs));
                } else {
                    String key = "p" + random.nextInt(6);
                    List<String> burst = Stream.generate(() -> "fgn".charAt(random.nextInt(3)) + "" + random.nextInt(2))
                            .limit(3)
                            .toList();
                    left.put(key, burst.get(2));
                    inputs.add("a:%s=%s@%d".formatted(key, String.join(",", burst), timeMs));
                }
            }
            Map<String, String> joined = new HashMap<>();
            for (String result : BURSTS.resultsOfOneRun(String.join(" ", inputs))) {
                String[] parts = result.split("[=@]", -1);
                joined.compute(parts[0], (key, before) -> parts[1].equals("null") ? null : parts[1]);
            }
            left.values()
                    .removeIf(value -> right.getOrDefault(pointer(value), "-").equals("-"));
            left.replaceAll((key, value) -> PLUS.apply(value, right.get(pointer(value))));
            assertThat(joined).as("seed %d", seed).isEqualTo(left);
        }
    }

    @Test
    void topicsHaveTheBytesOfKafkaStreams() {
        String inputs = "b:f=r@1 a:k=f1@2 a:k=-@3";
        assertThat(INNER.bytesIn("N-subscription-registration-topic", inputs))
                .containsExactly(bytes("66 > 01 03" + HASH_OF_F1 + "6b 00000000", "66 > 81 01 6b 00000000"));
        assertThat(INNER.bytesIn("N-subscription-store-changelog", inputs))
                .containsExactly(bytes("00000001 66 6b > 01 03" + HASH_OF_F1 + "6b 00000000", "00000001 66 6b > null"));
        assertThat(INNER.bytesIn("N-subscription-response-topic", inputs))
                .containsExactly(bytes("6b > 00" + HASH_OF_F1 + "72", "6b > 80"));
    }

    @Test
    void hashCoversWholeBlocksAndTheirTail() {
        assertThat(ValueHash.of("0123456789abcdefXYZ".getBytes(StandardCharsets.UTF_8)))
                .isEqualTo(new ValueHash(0xbb31fe14c8ec1d0eL, 0x325aa157c895f535L));
    }

    @Test
    void subscriptionOfTheOldVersionHasNoPartitionAndAnUnknownVersionIsRefused() {
        Subscription old = new Subscription(HexFormat.of().parseHex("80026b"));
        assertThat(old.primaryKey()).containsExactly('k');
        assertThat(old.answer("r")).isEqualTo(new Response<>(null, "r", Subscription.UNKNOWN_PARTITION));
        assertThatThrownBy(() -> new Subscription(HexFormat.of().parseHex("82026b")))
                .hasMessageContaining("version 2");
    }
}
