from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ladders", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="searching_since",
            field=models.DateTimeField(blank=True, help_text="Empty once the search is stopped.", null=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="search_seen_at",
            field=models.DateTimeField(blank=True, help_text="When its page was last in view.", null=True),
        ),
    ]
