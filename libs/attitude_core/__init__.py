"""Who is for or against whom in Russian news, with the sentence that shows it."""
