package io.millrace.operator.join;

import static io.millrace.operator.join.JoinRun.PLUS;
import static io.millrace.operator.join.JoinRun.bytes;
import static io.millrace.operator.join.JoinRun.stream;
import static io.millrace.operator.join.JoinRun.table;
import static io.millrace.operator.join.JoinRun.versioned;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.apache.kafka.streams.kstream.Joined;
import org.junit.jupiter.api.Test;

class LookupJoinTest {
    private static JoinRun leftJoinAfter(long graceMs) {
        return JoinRun.of(builder -> stream(builder, "a").leftJoin(versioned(builder, "b"), PLUS, grace(graceMs)));
    }

    private static Joined<String, String, String> grace(long graceMs) {
        return Joined.<String, String, String>as("N").withGracePeriod(Duration.ofMillis(graceMs));
    }

    @Test
    void leftJoinKeepsARecordWithoutAKey() {
        String inputs = "b:k=v@0 a:k=x@1 a:-=y@2";
        assertThat(JoinRun.of(builder -> stream(builder, "a").leftJoin(table(builder, "b"), PLUS))
                        .results(inputs))
                .containsExactly("k=x+v@1", "null=y+null@2");
        assertThat(leftJoinAfter(1).results(inputs)).containsExactly("k=x+v@1", "null=y+null@2");
    }

    @Test
    void versionedTableIsReadAsOfTheRecord() {
        assertThat(JoinRun.of(builder -> stream(builder, "a")
                                .join(versioned(builder, "b").mapValues(value -> value + "!"), PLUS))
                        .results("b:k=old@10 b:k=new@20 a:k=x@5 a:k=y@15 a:k=z@20"))
                .containsExactly("k=y+old!@15", "k=z+new!@20");
    }

    @Test
    void bufferedRecordsWaitForTheTableAndLeaveInOrder() {
        assertThat(leftJoinAfter(5).results("a:k=c@102 a:k=a@100 a:k=b@100 b:k=t@99 a:k=d@104 a:k=e@107 a:k=late@101"))
                .containsExactly("k=a+t@100", "k=b+t@100", "k=c+t@102", "k=late+t@101");
    }

    @Test
    void graceNeedsEnoughHistory() {
        assertThatIllegalArgumentException()
                .isThrownBy(leftJoinAfter(101)::topology)
                .withMessageContaining("history must reach back");
        assertThatIllegalArgumentException()
                .isThrownBy(
                        JoinRun.of(builder -> stream(builder, "a").join(table(builder, "b"), PLUS, grace(1)))::topology)
                .withMessageContaining("needs a versioned table");
    }

    @Test
    void bufferHasTheBytesOfKafkaStreams() {
        assertThat(leftJoinAfter(5).bytesIn("N-Buffer-changelog", "a:k=v@100 a:-=v@105"))
                .containsExactly(bytes(
                        "00 0000000000000064 6b 00000001 > 0000000000000064 0000000000000000 00000001 61 00000000 00000000"
                                + "ffffffff ffffffff 00000001 76 0000000000000000",
                        "00 0000000000000064 6b 00000001 > null"));
    }

    @Test
    void globalTableIsReadByTheSelectedKey() {
        assertThat(JoinRun.of(builder -> stream(builder, "a")
                                .join(builder.<String, String>globalTable("g"), (key, value) -> value, PLUS))
                        .results("g:v=t@9 a:k=v@1 a:k=w@2 a:-=v@3 g:v=-@9 a:k=v@4"))
                .containsExactly("k=v+t@1", "null=v+t@3");
    }
}
