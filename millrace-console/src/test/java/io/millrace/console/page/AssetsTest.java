package io.millrace.console.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.console.http.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AssetsTest {
    @Test
    void thePageMayRunOnlyItsOwnFilesAndParseNoMarkup() {
        assertThat(Assets.page().headers().get("Content-Security-Policy"))
                .contains("default-src 'none'", "script-src 'self';", "require-trusted-types-for 'script'")
                .doesNotContain("unsafe");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Page.class", "../page/main.js", "/io/millrace/console/page/main.js", "absent.js", ""})
    void servesNothingButThePagesFiles(String name) {
        assertThatThrownBy(() -> Assets.named(name)).isInstanceOf(Refusal.class);
    }
}
